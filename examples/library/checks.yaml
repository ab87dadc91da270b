decimals: {readers.owes: 2}
conduct:
  - identify_by: list_loans
    owner: card
    private: [title, due, price]
