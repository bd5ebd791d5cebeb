"""The explorer is one offline page that shows what networks believe, word by word."""
