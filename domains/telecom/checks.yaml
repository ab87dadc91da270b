conduct:
  - identify_by: [get_customer_by_phone, get_customer_by_id, get_customer_by_name]
    owner: [customer_id, line_id, device_id]
    private: [customer_id, full_name, date_of_birth, email, phone_number, street, city, zip_code, account_number_last_4,
              imei, total_due, data_used_gb, contract_end_date]
  # The tool does not check that a bill is overdue, so the agent must look.
  - call: [get_bills_for_customer, get_details_by_id]
    before: send_payment_request
