from feedstill.cli.main import main

raise SystemExit(main())
