"""What each rule runs: read the inputs, make one library call, write the outputs."""
