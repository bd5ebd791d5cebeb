"""These are the works that a methods paragraph may cite, each by a pattern for its citation."""

REFERENCES = {
    r"Bates et al\., 2015": "Bates, D., Mächler, M., Bolker, B., & Walker, S. (2015). Fitting "
    "linear mixed-effects models using lme4. Journal of Statistical Software, 67(1), 1–48.",
    r"Brasoveanu & Dotlačil": "Brasoveanu, A., & Dotlačil, J. (2026). The learnability of "
    "model-theoretic interpretation functions in artificial neural networks. ACL 2026.",
    r"Brouwer et al\., 2021": "Brouwer, H., Delogu, F., Venhuizen, N. J., & Crocker, M. W. (2021). "
    "Neurobehavioral correlates of surprisal in language comprehension: A neurocomputational "
    "model. Frontiers in Psychology, 12, 615538.",
    r"Cho et al\., 2014": "Cho, K., van Merriënboer, B., Gulcehre, C., Bahdanau, D., Bougares, F., "
    "Schwenk, H., & Bengio, Y. (2014). Learning phrase representations using RNN encoder–decoder "
    "for statistical machine translation. EMNLP 2014, 1724–1734.",
    r"Elman, 1990": "Elman, J. L. (1990). Finding structure in time. Cognitive Science, 14(2), "
    "179–211.",
    r"Frank et al\., 2009": "Frank, S. L., Haselager, W. F. G., & van Rooij, I. (2009). "
    "Connectionist semantic systematicity. Cognition, 110(3), 358–379.",
    r"Gers et al\., 2000": "Gers, F. A., Schmidhuber, J., & Cummins, F. (2000). Learning to "
    "forget: Continual prediction with LSTM. Neural Computation, 12(10), 2451–2471.",
    r"compiled with situspace": "The situspace authors. situspace: A workbench for situation-space "
    "semantics [Computer software].",
    r"Venhuizen et al\., 2019": "Venhuizen, N. J., Crocker, M. W., & Brouwer, H. (2019). "
    "Expectation-based comprehension: Modeling the interaction of world knowledge and linguistic "
    "experience. Discourse Processes, 56(3), 229–255.",
    r"Zhou et al\., 2016": "Zhou, G.-B., Wu, J., Zhang, C.-L., & Zhou, Z.-H. (2016). Minimal gated "
    "unit for recurrent neural networks. International Journal of Automation and Computing, "
    "13(3), 226–234.",
}
