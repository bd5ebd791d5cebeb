# The authors' vectors, checkpoints and logs, with our sentences, scores and statistics.
# Add `--config release=PATH` if your clone of their repository is not ./release.
study: published
question: Do the authors' own checkpoints give the paper's tables?
release: release
statistics:
  formulas:
    # As the authors selected them. YAML's anchors name the ones that recur.
    test:
      word: &word arch + entity + split + (1|sentence) + (1|arch:sentence) + (1|model_id)
      sentence: >
        arch + entity + split + arch:entity + (1|sentence) + (0+entity|sentence)
        + (0+is_recurrent|sentence) + (1|arch:sentence) + (1|model_id)
      complex_event: >
        arch + entity + split + (1|sentence) + (0+entity|sentence)
        + (0+is_recurrent|sentence) + (1|arch:sentence) + (1|model_id)
      basic_event: &full >
        arch * entity * split + (1|sentence) + (0+entity|sentence)
        + (0+is_recurrent|sentence) + (1|arch:sentence) + (1|model_id)
    train:
      word: *word
      sentence: *full
      complex_event: >
        arch + entity + split + arch:entity + arch:split + (1|sentence) + (0+entity|sentence)
        + (0+is_recurrent|sentence) + (1|arch:sentence) + (1|model_id)
      basic_event: >
        arch + entity + split + arch:entity + (1|sentence) + (0+entity|sentence)
        + (0+is_recurrent|sentence) + (1|model_id)
    gap:
      word: arch * entity * phase + split + (1|sentence) + (1|model_id) + (1|arch:sentence)
      sentence: >
        arch * entity * phase + split + (1|sentence) + (1|model_id) + (0+is_recurrent|sentence)
        + (0+split|sentence) + (1|arch:sentence) + (0+phase|model_id)
      complex_event: >
        arch * entity * phase + split + (1|sentence) + (1|model_id) + (0+entity|sentence)
        + (0+split|sentence) + (1|arch:sentence) + (0+phase|model_id)
      basic_event: >
        arch * entity * phase + split + (1|sentence) + (1|model_id) + (0+entity|sentence)
        + (0+is_recurrent|sentence) + (0+split|sentence) + (1|arch:sentence) + (0+phase|model_id)
