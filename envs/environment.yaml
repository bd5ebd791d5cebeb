# The whole tool chain. `./run` builds it, and builds it anew when this file changes.
name: situspace
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch-cpu=2.13.0 # pytorch-gpu for `training.device: cuda`
  - cxx-compiler # builds the compiled training engine
  - numpy=2.5.4
  - scipy=1.18.1
  - pandas=3.0.6
  - pyarrow=25.0.0
  - numba=0.68.0
  - nltk=3.10.3
  - matplotlib-base=3.11.2
  - jinja2=3.1.6
  - pydantic=2.14.1
  - pyyaml=6.0.3
  - charset-normalizer
  - pylatexenc
  - threadpoolctl
  - r-base=4.5.3
  - r-lme4=2.0_6
  - r-lmertest=3.2_1
  - r-emmeans=2.0.4
  - rpy2=3.6.8
  - pytest=9.1.1
  - pytest-xdist
  - hypothesis
  - ruff=0.16.9
  - mypy=1.20.0
  - pip
  - pip:
      - snakemake==9.27.2
      - snakemake-executor-plugin-slurm==2.8.0
      # Newer wheels of Z3 for Linux on Arm need a glibc that most clusters lack.
      - z3-solver==5.5.0.0; platform_machine != "aarch64"
      - z3-solver==4.13.0.0; platform_machine == "aarch64"
      - transformers==5.27.1 # for `family: pretrained`
      - sentencepiece==0.2.3 # with protobuf, reads tokenizers that have no tokenizer.json
      - protobuf
      - playwright # drives Chromium in the tests of the explorer
      - filelock>=3.13
      - rich==15.0.0
      - tabulate==0.10.0
      - typer==0.31.1
      - snakefmt==2.1.0
      - types-PyYAML
      - types-tabulate
