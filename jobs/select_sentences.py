"""spark-submit [its options] jobs/select_sentences.py INPUT... --output FILE"""

from ner.cli import main

if __name__ == "__main__":
    main("select")
