from parsearch.cli import main

main()
