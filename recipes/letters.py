"""Greetings, farewells and footers, as support e-mails and chat messages have them.

A language model wrote these lists without seeing the cleaning rules, and the rules
were not tuned on them. They therefore show how cleaning copes with wording that it
has not met. Every name, company, address and telephone number is made up.
"""

GREETINGS = [
    "Hi,",
    "Hello,",
    "Hi there!",
    "hey",
    "Good morning,",
    "Dear Sir or Madam,",
    "Hi team,\n\nHope you're all having a good week.",
    "Dear Customer Support,",
    "To whom it may concern:",
    "hello, is anyone there?",
    "Hi guys, quick one for you.",
    "Good afternoon. My name is Lorna Whitcombe and I was given this address by one of "
    "your colleagues.",
    "Dear Team,\nGreetings of the day!",
    "Hello, sorry for my English, is not my first language.",
    "Hi Sam,\n\nThanks for getting back to me.",
    "Hello Support,",
    "Hi, not sure if I've come to the right place, so feel free to pass this along to "
    "whoever is best placed to answer.",
    "Dear Ladies and Gentlemen,\n\nI hope this message finds you well. I allow myself to "
    "write you with the following matter.",
    "Morning all -",
    "hi again",
]

FAREWELLS = [
    "Thanks,\nMegan",
    "Thank you.\nDennis Halloway",
    "Best regards,\nAnika Rautela\nOffice Manager\nExample Partners Ltd",
    "Cheers,\nOllie",
    "thx\njay",
    "Kind regards,\nFiona Brackwell\nfiona.brackwell@example.com",
    "Regards,\nTunde Afolarin\n(202) 555-0143",
    "Thanks in advance!\nCarly B.",
    "I look forward to hearing from you.\n\nYours faithfully,\nMrs J. P. Ellingford",
    "Best,\nWen",
    "Thanks & Regards,\nSuresh Vadakkan\nSenior Associate | Example Solutions\n"
    "Mob: +1 408 555 0176\nsuresh.v@example.com",
    "Many thanks,\nRhys and Helen",
    "Sincerely,\nWalter T. Kessenich\n42 Example Lane\nAnytown, OH",
    "Thank you for the attention and I wait your kind answer.\nGiulia Ferrandi",
    "Let me know, thanks\n- Marco",
    "Appreciate it, have a great day :)\nTasha",
    "If it's easier to talk, I'm usually around after 2pm.\n\nAll the best,\n"
    "Colleen Dunmore\n617-555-0118",
    "With friendly greetings\nJens Ahrenfeld\nExample GmbH\nwww.example.com",
    "ok thank you very much\nnoor",
    "Thanks so much for taking the time to read this.\n\nWarmly,\n"
    "Elena Quiroz (she/her)\nProgram Coordinator, Example Foundation\n"
    "elena@example.com | 503.555.0162",
]

FOOTERS = [
    "Sent from my iPhone",
    "Get Outlook for Android",
    "Sent from my Samsung Galaxy smartphone.",
    "Sent on the go, please excuse brevity and typos.",
    "This email and any attachments are confidential and intended solely for the addressee. "
    "If you are not the intended recipient, please notify the sender and delete all copies. "
    "Any unauthorized use, disclosure or distribution is prohibited.",
    "Please consider the environment before printing this e-mail.",
    "This message has been checked for viruses by antivirus software.\nwww.example.com",
    "Example Holdings Ltd is registered in England and Wales, No. 00000000. Registered "
    "office: 1 Example Street, London. Views expressed are those of the author and do not "
    "necessarily represent those of the company.",
    "CAUTION: This email originated from outside the organization. Do not click links or "
    "open attachments unless you recognize the sender.",
    "My working days are Monday to Thursday. Please don't feel obliged to reply outside "
    "your own working hours.",
]
