# The authors' vectors, checkpoints and logs, with our sentences, scores and statistics.
# Add `--config release=PATH` if your clone of their repository is not ./release.
study: published
release: release
statistics:
  formulas:
    test: # as the authors selected them
      word: arch + entity + split + (1|sentence) + (1|arch:sentence) + (1|model_id)
      sentence: >
        arch + entity + split + arch:entity + (1|sentence) + (0+entity|sentence)
        + (0+is_recurrent|sentence) + (1|arch:sentence) + (1|model_id)
      complex_event: >
        arch + entity + split + (1|sentence) + (0+entity|sentence)
        + (0+is_recurrent|sentence) + (1|arch:sentence) + (1|model_id)
      basic_event: >
        arch * entity * split + (1|sentence) + (0+entity|sentence)
        + (0+is_recurrent|sentence) + (1|arch:sentence) + (1|model_id)
