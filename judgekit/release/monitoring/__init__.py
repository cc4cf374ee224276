"""`judgekit monitor`: an agent's runs over time, with an alert when it gets worse."""
