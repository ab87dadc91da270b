- id: pay
  goal: Pay $14.25 on November 21.
  scripts:
    en: I want to pay $14.25 on November 21.
    es: Quiero pagar $14.25 el 21 de noviembre.
  actions: {name: schedule_payment, arguments: {amount: 14.25, month: 11, day: 21}}
  critical_fields: {name: amount, value: $14.25}
