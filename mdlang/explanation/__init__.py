"""What a network computes, said plainly and judged by the verifier."""
