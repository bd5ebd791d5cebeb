# The paper's study, from the archive of our own run, which has four of its five seeds. More seeds
# train only the missing models; the target `archive` then adds them.
study: replication
archive: reports/replication/archive
seeds: 4
