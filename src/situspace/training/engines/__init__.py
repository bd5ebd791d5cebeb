"""An engine takes the training steps, either with torch's autograd or with compiled kernels."""
