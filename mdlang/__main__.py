from mdlang.cli import main

main()
