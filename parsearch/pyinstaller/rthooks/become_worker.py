"""A worker is the application started again with a flag, and never gets to the application's script."""

import sys

vars(sys)["parsearch_worker_flag"] = "--parsearch-worker"

if sys.argv[1:] == [vars(sys)["parsearch_worker_flag"]]:
    from parsearch.parallel.worker_process import main

    main()
