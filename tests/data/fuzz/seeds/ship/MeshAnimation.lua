inclusive = {"Normal", "Idle", "Idle", "Dark"}
exclusive = {"Open", "Closed", "Closed", "Open"}
