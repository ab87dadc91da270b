payments: {}
