# The paper's study, from the archive of our own run. It has all five seeds without entities. With
# `--config 'entities=[false, true]'` the missing models are trained; the target `archive` adds them.
study: replication
question: Does the paper hold when everything is built from the world's rules?
archive: reports/replication/archive
entities: [false]
