"""Finding a suite's n-grams in a corpus.

The suite becomes an `Index`, and the corpus a stream of shards. `scan_shard(index, shard)` gives a `Partial`,
which `Findings` merges in any order. Workers import this package, so it imports nothing itself.
"""
