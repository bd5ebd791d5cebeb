# The paper's study, all 140 models, from the archive of our own run. It trains nothing.
study: replication
question: Does the paper hold when everything is built from the world's rules?
archive: reports/replication/archive
