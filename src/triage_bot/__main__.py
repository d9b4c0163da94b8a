from triage_bot.handlers.cli import main

main()
