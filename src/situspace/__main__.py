import sys

from situspace.cli import main

sys.exit(main())
