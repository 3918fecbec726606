"""Who may do what: keys, people, sign-in and the policy of projects."""
