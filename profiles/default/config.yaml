scheduler: greedy  # the default scheduler stalls on thousands of jobs
rerun-incomplete: true
nolock: true  # the workflow holds its own lock, which a killed run does not leave behind
