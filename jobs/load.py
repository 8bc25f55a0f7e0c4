"""spark-submit [its options] jobs/load.py URI --db URL"""

from ner.cli import main

if __name__ == "__main__":
    main("load")
