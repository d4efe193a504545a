"""NumPy on whole corpora: counts, weights, SVD, n-grams and trainers."""
