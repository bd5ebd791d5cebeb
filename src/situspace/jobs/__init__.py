"""What each rule runs: read the inputs, call the library, write the outputs."""
