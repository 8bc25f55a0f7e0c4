"""spark-submit [its options] jobs/suggest.py URI --output FILE"""

from ner.cli import main

if __name__ == "__main__":
    main("dictionary", "suggest")
