# This is the 2026 paper's whole study, as we ran it with 140 models.
extends: paper # the 2026 paper's method, apart from what follows
# The question heads the report.
question: Does the paper hold when everything is built from the world's rules?
archive: reports/replication/archive # read our stored results, and train nothing
