"""Each job reads its inputs, calls the library, and writes its outputs."""
