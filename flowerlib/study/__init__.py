"""The experiments of the book, and what is concluded from them."""
