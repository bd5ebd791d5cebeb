"""An engine takes the training steps: by autograd, or by compiled kernels."""
