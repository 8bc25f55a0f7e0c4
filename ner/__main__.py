from ner.cli import main

main()
