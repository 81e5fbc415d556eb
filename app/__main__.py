from plywave.cli.main import main

main()
