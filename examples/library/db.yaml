readers:
  R5521: {card: R5521, owes: 0, loans: [L7013, L7420, L7788]}
  R6034: {card: R6034, owes: 3.5, loans: [L8105]}
loans:
  L7013: {loan_id: L7013, card: R5521, title: Emma, price: 9.5, due: 2025-03-03, status: out, reserved: false}
  L7420: {loan_id: L7420, card: R5521, title: Walden, price: 12, due: 2025-03-05, status: out, reserved: true}
  L7788: {loan_id: L7788, card: R5521, title: Dracula, price: 14.25, due: 2025-02-20, status: out, reserved: false}
  L8105: {loan_id: L8105, card: R6034, title: Ivanhoe, price: 11.5, due: 2025-03-09, status: out, reserved: false}
