"""One file for each topic. Each defines `cases()`, which yields `harness.Case` objects."""
