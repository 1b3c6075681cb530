"""One module per group of jobs; each has `measure(bench)`, which yields rows."""
