"""Softmax networks whose weights are fitted by gradient, under the price of each edge."""
