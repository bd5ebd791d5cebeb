# The paper's study, from the archive of our own run, which has four of its five seeds. More seeds
# train only the missing models; the target `archive` then adds them.
study: replication
question: Does the paper hold when everything is built from the world's rules?
archive: reports/replication/archive
seeds: 4
