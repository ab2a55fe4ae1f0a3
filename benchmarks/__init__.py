"""Speed and accuracy beside the peers. See docs/performance.md and docs/results.md."""
