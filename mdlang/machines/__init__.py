"""The one Machine: its moves, its checks, and the plain units that compute it."""
