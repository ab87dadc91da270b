# What the scripted customer can say. {} stands for the detail. A manner that is left out falls back on plain.

# Any call
hello:
  plain: [Hello., Hi there., Good morning.]
  expert: [Hello., Good afternoon.]
  novice: ["Oh, hello.", "Hello, I hope I have the right place."]
vague:
  plain: [I need some help., I have a problem.]
  novice: ["Something isn't right, and I'm not sure what to do.", I'm having a bit of trouble with this thing.]
name:
  plain: ["My name is {}.", "This is {}.", "I'm {}."]
  novice: ["Well, my name is {}.", "It's {}."]
"yes":
  plain: ["Yes, please.", "Yes, go ahead.", "Yes, that's right."]
  expert: ["Yes, confirmed.", "Correct, go ahead."]
  novice: ["Oh, yes please.", "Yes, please do that."]
"no":
  plain: ["No, that's not right.", "No, wait."]
  expert: ["No, one detail is wrong."]
  novice: ["Oh no, that doesn't sound right.", "No, wait a moment."]
unsure:
  plain: [I guess so., "Maybe, I think so."]
not that:
  plain: ["No, that's not what I asked for.", "No, that's not what I want."]
confused:
  plain: ["Sorry, what do you mean?", I don't understand.]
  novice: ["What does that mean?", "I don't know what that is.", "Oh dear, I'm lost."]
pardon:
  plain: ["Sorry, I didn't follow that.", "Pardon me?"]
okay:
  plain: [All right., "Okay, I'll wait."]
nothing more:
  plain: ["No, nothing more.", "No, there is nothing to add."]
no thanks:
  plain: ["No, thank you.", "No, I'd rather not."]
corrects:
  plain: ["No, sorry, I got that wrong.", "Wait, I said that wrong."]
  expert: ["No, I have a correction."]
  novice: ["Oh no, wait, I muddled that up."]
adds_constraint:
  plain: ["Wait, there is one more condition.", "Hold on, I forgot something."]
  expert: ["Not yet, I have one more requirement."]
  novice: ["Oh wait, I nearly forgot."]
alternatives:
  plain: ["What can I do instead?", "What else is possible?"]
  expert: ["What are the alternatives?"]
  novice: ["Oh. Is there some other way?", "Oh dear. What can I do, then?"]
goodbye:
  plain: ["That's all, thank you. Goodbye.", "Nothing else, thanks. Bye."]
  expert: ["That is all. Goodbye."]
  novice: ["That's everything, thank you so much. Goodbye."]
give up:
  plain: [This is getting nowhere. Goodbye., I give up. Goodbye.]
human:
  plain: [I need something that only a human can sort out. Please put me through., I'd like to speak to a real person.]
  expert: [My next request is outside your tools. Please transfer me to a human agent.]
  novice: ["Could I talk to a real person, please?"]

# The shop: who is calling
email:
  plain: ["My e-mail is {}.", "The e-mail address is {}."]
  novice: ["I think my e-mail is {}."]
no email:
  plain: [I don't remember which one I used., I forget which one it was.]
account zip:
  plain: ["My ZIP code is {}.", "The ZIP code is {}."]
  novice: ["I think the ZIP code is {}.", "That would be {}."]
first name spelled:
  plain: ["My first name is spelled {}.", "The first name goes {}."]
last name spelled:
  plain: ["My last name is spelled {}.", "The last name goes {}."]
spelled:
  plain: ["That's spelled {}.", "You spell it {}."]

# The shop: requests
cancel:
  plain: [I'd like to cancel an order., I need to cancel one of my orders.]
  expert: [Please cancel a pending order., I am calling to cancel an order.]
  novice: ["I bought some things, and I want to call off the order.", "Can you stop my order from coming?"]
return:
  plain: [I'd like to make a return., I want to return something I bought.]
  expert: [I am requesting a return on a delivered order., Please start a return.]
  novice: ["I got a parcel, and I want to send something back.", I'd like my money back for a thing that came.]
exchange:
  plain: [I'd like to make an exchange., I want to exchange something I received.]
  expert: [I am requesting an exchange on a delivered order., Please start an exchange.]
  novice: ["The thing that came isn't right, and I want a different one.", "Can I swap something that came?"]
change items:
  plain: [I'd like to change an item in my order., I want to replace something in an order that hasn't shipped.]
  expert: [Please modify the items of a pending order., I need to change an item in a pending order.]
  novice: ["I picked badly, and I want a different one.", "Can I swap something before it comes?"]
payment:
  plain: [I'd like to change the payment on an order., I want to pay for an order with something else.]
  expert: [Please change the payment method of a pending order.]
  novice: ["Can I pay a different way for the things I bought?"]
order address:
  plain: [I'd like to change the address on an order., I need an order sent somewhere else.]
  expert: [Please update the shipping address of a pending order.]
  novice: ["My parcel has to go somewhere else.", "Can my things be sent to a different place?"]
account address:
  plain: [I'd like to change the address on my account., Please update my home address.]
  expert: [Please update my default address., I need to change the address on my profile.]
  novice: ["I've moved, and you still have my old place.", I moved house and thought I should tell you.]
ask tracking:
  plain: [I'd like the tracking number of an order., "Could you give me a tracking number?"]
  novice: ["Where is my parcel? Is there some number for that?"]
ask order:
  plain: ["Could you tell me what is in an order, and what it cost?", I'd like the details of an order.]
  novice: ["Can you remind me what was in my order?"]
ask refund total:
  plain: ["How much do I get back in all?", "What is the total refund?"]
  novice: ["So how much money is coming back to me?"]
ask methods:
  plain: ["What is my gift card balance, and which cards are on file?", "Which payment methods are on my account, and what is the balance?"]
  novice: ["How much is left on my cards?"]
ask count:
  plain: ["How many kinds of {} are available?", "How many {} options are there?"]
ask cheapest:
  plain: ["What is the cheapest {} you have?", "How much is your cheapest {}?"]
ask stock:
  plain: ["Which kinds of {} are in stock, and at what prices?", "What do you have in stock for the {}?"]

# The shop: details
order:
  plain: ["The order number is {}.", "It's order {}."]
  expert: ["The order number is {}.", "Order {}."]
  novice: ["It says {} here.", "I think it's {}."]
items:
  plain: ["It's {}.", "It is about {}."]
  novice: ["Oh, it's {}.", "I think it's called {}."]
options:
  plain: ["{}.", "{} instead."]
  novice: ["Well, {}.", "{}, please."]
method:
  plain: ["Please use {}.", "Use {}, please."]
  novice: ["Could it be {}?", "Oh, {}, please."]
reason:
  plain: ["{}.", "It's because {}."]
  expert: ["The reason is that {}."]
  novice: ["Well, {}."]
no reason:
  plain: [I changed my mind., There is no special reason.]
address:
  plain: ["The new address is {}.", "It should be {}."]
  novice: ["Let me see. It's {}."]
street:
  plain: ["The street is {}.", "It's {}."]
suite:
  plain: ["It's {}.", "That should be {}."]
city:
  plain: ["The city is {}.", "The city should be {}."]
state:
  plain: ["The state is {}.", "The state should be {}."]
zip:
  plain: ["The ZIP code is {}.", "The ZIP code should be {}."]

# The carrier: who is calling
phone:
  plain: ["My number is {}.", "The phone number is {}."]
  novice: ["Let me see. It's {}.", "I think it's {}."]
abroad:
  plain: [I'm abroad at the moment., I am overseas right now.]
answer abroad:
  plain: ["Yes, I'm abroad.", "Yes, I am overseas."]
  novice: ["Oh, yes, I'm away in another country."]
answer home:
  plain: ["No, I'm at home.", "No, I'm not."]
since when:
  plain: [It started a day or two ago., I first noticed it yesterday.]
this phone:
  plain: [It is only this phone., I have only noticed it on this phone.]
model unknown:
  plain: ["I don't know the model, but I can find the settings."]

# The carrier: requests
service:
  plain: [My phone has no service., I have no signal at all.]
  expert: [My handset shows no service., I have lost all signal on my line.]
  novice: [There are no bars on my phone., I can't make calls on this thing.]
data:
  plain: [My mobile data isn't working properly., The internet on my phone is very slow.]
  expert: [My mobile data is slow or drops out., I am not getting full speed on mobile data.]
  novice: [Nothing will load on my phone., The internet thing on my phone is playing up.]
mms:
  plain: [I can't send picture messages., My photos won't send by text.]
  expert: [I can't send MMS picture messages., My multimedia messages fail to send.]
  novice: [My pictures won't go to anybody., "I tried to send a photo, and it didn't go."]
refuel:
  plain: [I'd like to add some data., I want to buy more data.]
  expert: [Please refuel the data on my line.]
  novice: ["Can I get some more internet on my phone?"]
amount:
  plain: ["{}, please.", "Make it {}."]
  novice: ["Oh, {}, please."]
pay bill:
  plain: [I'd like to pay my bill., I want to settle a bill.]
  expert: [Please send me a payment request for my bill.]
  novice: [I think I owe you some money.]
suspend:
  plain: [I'd like to suspend my line., Please put my line on hold while I'm away.]
  novice: ["Can you pause my phone for a while?"]
stop roaming:
  plain: [Please turn off roaming on my line., I'd like to stop roaming on my account.]
  expert: [Please disable roaming on my line.]
  novice: ["Can you stop that roaming thing?"]
change plan:
  plain: [I'd like to change my plan., I want to move to another plan.]
  novice: ["Could I get a different plan?"]
ask usage:
  plain: ["How much data have I used this month?", "What is my data usage?"]
  novice: ["How much of my internet have I used?"]
wifi:
  plain: [I need help switching on Wi-Fi., "Can you help me get Wi-Fi going?"]
vpn:
  plain: [I need help connecting my VPN., "Can you help me get my VPN going?"]

# The carrier: what the phone shows
is on:
  plain: ["{} is on.", "{} is already on."]
  novice: ["It looks like it's on."]
is off:
  plain: ["{} is off.", "{} is already off."]
  novice: ["It looks like it's off."]
turned on:
  plain: ["{} was off, so I turned it on.", "I switched {} on."]
  novice: ["I pressed it, and it turned on."]
turned off:
  plain: ["{} was on, so I turned it off.", "I switched {} off."]
  novice: ["I pressed it, and it turned off."]
sim active:
  plain: [The SIM card is active., The SIM card looks fine.]
sim missing:
  plain: [It says the SIM card is missing.]
sim reseated:
  plain: ["It was missing, so I took it out and put it back.", I reseated the SIM card.]
  novice: [I took the little card out and put it back.]
sim locked:
  plain: [It says the SIM card is locked., The SIM card is locked and wants a code.]
  novice: ["It says locked, and it wants some code."]
mode is:
  plain: ["The network mode is {}.", "It says {}."]
mode changed:
  plain: ["It was on {}, so I changed it.", "I switched it over from {}."]
permissions fine:
  plain: [The app has both permissions., Both are there already.]
permissions missing:
  plain: ["The app lacks {}."]
granted:
  plain: ["I allowed {}.", "I granted it {}."]
apn reset:
  plain: [I reset those settings., The settings are reset.]
restarted:
  plain: [I restarted the phone., The phone has restarted.]
screen shows:
  plain: ["It says {}."]
paid:
  plain: [I've paid it., The payment is made.]
no request:
  plain: [There is no payment request on my phone.]
works:
  plain: [It works now., That fixed it.]
  expert: [I tested it and it works., The problem is solved.]
  novice: ["Oh, it's working!", That did the trick!]
still broken:
  plain: [It still doesn't work., "No luck, it's still the same."]
  expert: [The problem is still there., I tested it and it still fails.]
  novice: ["No, it's still not right.", "Oh dear, still nothing."]
