"""One module a page. A page holds layout only; its pictures are pure functions of a run."""
