"""spark-submit [its options] jobs/autolabel.py URI --output URI"""

from ner.cli import main

if __name__ == "__main__":
    main("autolabel")
