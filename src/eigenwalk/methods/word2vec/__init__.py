"""Skip-gram training that runs on several threads and still gives the same result every time.

`schedule` turns each batch of walks into gradient steps, `rounds` removes the conflicts between threads, `descent` runs
the steps, and `trainer` drives all three. They share these terms:

- table: one matrix with the input vectors, then the output vectors, then spare rows for copies.
- step: the update of a few contexts (input vectors) against the outputs of one centre token.
- piece: the steps of a few whole walks, which one thread runs in order.
- round: pieces that are trained in parallel, from the same state of the table.
- lane: one of two disjoint sets of outputs, which two threads can train without conflict.
"""
