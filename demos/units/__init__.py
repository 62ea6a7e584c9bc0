"""Two armies meet at a river: agents, crowds, batches of paths, edits and replanning."""
