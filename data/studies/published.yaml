# This study scores the authors' own trained networks with our code, and rebuilds the 2026 paper.
extends: paper # the 2026 paper's method, apart from what follows
question: Do the authors' own checkpoints give the paper's tables? # heads the report
release: release # your clone of the authors' repository; or use --config release=PATH
statistics:
  formulas:
    # These are the mixed-effects models that the authors selected for each test, in lme4's
    # notation. `&name` labels a formula, and `*name` repeats it.
    test: # for held-out sentences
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
    train: # for training sentences
      word: *word
      sentence: *full
      complex_event: >
        arch + entity + split + arch:entity + arch:split + (1|sentence) + (0+entity|sentence)
        + (0+is_recurrent|sentence) + (1|arch:sentence) + (1|model_id)
      basic_event: >
        arch + entity + split + arch:entity + (1|sentence) + (0+entity|sentence)
        + (0+is_recurrent|sentence) + (1|model_id)
    gap: # for the difference between the two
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
