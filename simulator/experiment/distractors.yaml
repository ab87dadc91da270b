# Tools that a shop or a carrier might well have, and that no built-in task needs.
- name: track_parcel
  description: Give the carrier's latest scan of a parcel.
  parameters: {type: object, properties: {tracking_number: {type: string}}}
- name: reschedule_delivery
  description: Move a parcel's delivery to another day.
  parameters: {type: object, properties: {tracking_number: {type: string}, day: {type: string}}}
- name: cancel_subscription_box
  description: End a monthly subscription box.
  parameters: {type: object, properties: {subscription_id: {type: string}}}
- name: cancel_store_pickup
  description: Call off the collection of goods from a branch.
  parameters: {type: object, properties: {pickup_id: {type: string}}}
- name: get_wholesale_order
  description: Look up a bulk order of a business account.
  parameters: {type: object, properties: {wholesale_order_id: {type: string}}}
- name: get_marketplace_listing
  description: Look up what a third-party seller offers.
  parameters: {type: object, properties: {listing_id: {type: string}}}
- name: get_warehouse_stock
  description: Count the units of an item in one warehouse.
  parameters: {type: object, properties: {item_id: {type: string}, warehouse: {type: string}}}
- name: find_employee_by_email
  description: Find a member of staff by work address.
  parameters: {type: object, properties: {email: {type: string}}}
- name: find_supplier_by_name
  description: Find a supplier's account.
  parameters: {type: object, properties: {name: {type: string}, postcode: {type: string}}}
- name: open_warranty_claim
  description: Start a claim on a maker's warranty.
  parameters: {type: object, properties: {serial_number: {type: string}, fault: {type: string}}}
- name: book_repair
  description: Book a repair at a service centre.
  parameters: {type: object, properties: {serial_number: {type: string}, centre: {type: string}}}
- name: print_shipping_label
  description: Make a label for sending a parcel to a seller.
  parameters: {type: object, properties: {listing_id: {type: string}}}
- name: apply_coupon_to_basket
  description: Take a coupon's discount off an open basket.
  parameters: {type: object, properties: {basket_id: {type: string}, code: {type: string}}}
- name: empty_basket
  description: Remove everything from an open basket.
  parameters: {type: object, properties: {basket_id: {type: string}}}
- name: add_to_wishlist
  description: Save a product for later.
  parameters: {type: object, properties: {user_id: {type: string}, product_id: {type: string}}}
- name: post_product_review
  description: Publish a customer's opinion of a product.
  parameters: {type: object, properties: {product_id: {type: string}, text: {type: string}}}
- name: get_loyalty_points
  description: Give the balance of a loyalty card.
  parameters: {type: object, properties: {card_number: {type: string}}}
- name: redeem_loyalty_points
  description: Turn loyalty points into a voucher.
  parameters: {type: object, properties: {card_number: {type: string}, points: {type: string}}}
- name: buy_gift_card
  description: Sell a new gift card.
  parameters: {type: object, properties: {amount: {type: string}, recipient: {type: string}}}
- name: change_invoice_address
  description: Change the address that a business's invoices show.
  parameters: {type: object, properties: {company_id: {type: string}, address: {type: string}}}
- name: change_newsletter_topics
  description: Choose which newsletters an address gets.
  parameters: {type: object, properties: {email: {type: string}, topics: {type: string}}}
- name: reset_shop_password
  description: Send a link for choosing a new password.
  parameters: {type: object, properties: {email: {type: string}}}
- name: transfer_to_sales_queue
  description: Pass a new prospect to the sales team.
  parameters: {type: object, properties: {summary: {type: string}}}
- name: convert_currency
  description: Convert an amount between two currencies.
  parameters: {type: object, properties: {amount: {type: string}, source: {type: string}, target: {type: string}}}
- name: find_nearest_branch
  description: Find the closest shop to a postcode.
  parameters: {type: object, properties: {postcode: {type: string}}}
- name: get_broadband_line
  description: Look up a home broadband line.
  parameters: {type: object, properties: {broadband_id: {type: string}}}
- name: restart_home_router
  description: Restart a home broadband router from afar.
  parameters: {type: object, properties: {broadband_id: {type: string}}}
- name: suspend_tv_package
  description: Pause a television package.
  parameters: {type: object, properties: {package_id: {type: string}}}
- name: resume_tv_package
  description: Restart a paused television package.
  parameters: {type: object, properties: {package_id: {type: string}}}
- name: get_prepaid_balance
  description: Give the credit left on a prepaid card.
  parameters: {type: object, properties: {card_number: {type: string}}}
- name: top_up_prepaid_card
  description: Add credit to a prepaid card.
  parameters: {type: object, properties: {card_number: {type: string}, amount: {type: string}}}
- name: port_number_out
  description: Release a phone number to another carrier.
  parameters: {type: object, properties: {phone_number: {type: string}, carrier: {type: string}}}
- name: reserve_new_number
  description: Hold an unused phone number.
  parameters: {type: object, properties: {area_code: {type: string}}}
- name: reset_voicemail_pin
  description: Send a new code for a voicemail box.
  parameters: {type: object, properties: {phone_number: {type: string}}}
- name: block_caller
  description: Stop calls from one number.
  parameters: {type: object, properties: {line_id: {type: string}, phone_number: {type: string}}}
- name: enable_call_forwarding
  description: Send a line's calls to another number.
  parameters: {type: object, properties: {line_id: {type: string}, phone_number: {type: string}}}
- name: get_tower_status
  description: Say whether a mast is being worked on.
  parameters: {type: object, properties: {tower_id: {type: string}}}
- name: book_engineer_visit
  description: Send an engineer to a home.
  parameters: {type: object, properties: {broadband_id: {type: string}, day: {type: string}}}
- name: get_corporate_bill
  description: Look up a company's combined invoice.
  parameters: {type: object, properties: {company_id: {type: string}, month: {type: string}}}
- name: send_paper_statement
  description: Post a printed statement.
  parameters: {type: object, properties: {customer_id: {type: string}, month: {type: string}}}
- name: quote_trade_in
  description: Value a used handset.
  parameters: {type: object, properties: {model: {type: string}, condition: {type: string}}}
- name: buy_handset_insurance
  description: Insure a handset against loss.
  parameters: {type: object, properties: {device_id: {type: string}}}
