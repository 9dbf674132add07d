"""Greetings, farewells and footers, as support e-mails and chat messages have them.

A language model wrote these lists without seeing the cleaning rules, and the rules
were not tuned on them. They therefore show how cleaning copes with wording that it
has not met. Every name, company, address and telephone number is made up.
"""

GREETINGS = [
    "Hi,",
    "Hello there!",
    "Dear Sir or Madam,",
    "Good morning team,",
    "hey guys",
    "To whom it may concern:",
    "Dear Customer Support Team,",
    "Hi Priya, thanks for getting back to me so quickly.",
    "Hello, I hope this email finds you well.",
    "Morning all -",
    "hiya, sorry to bother you again",
    "Dear Mr. Okafor,",
    "Greetings,",
    "Hi folks, happy Friday!",
    "Attn: Customer Service",
]

FAREWELLS = [
    "Thanks,\nSam",
    "Kind regards,\nMaria Lindqvist\nOffice Manager\nNorthwick Dental Ltd",
    "Best,\nTom Adeyemi | Head of Operations | Brightfold\n+44 20 7946 0123",
    "Many thanks in advance,\nDr. Helen Marsh",
    "cheers\ndave",
    "Yours faithfully,\nR. J. Patel (Mrs)\n14 Orchard Close, Exampleton EX1 2AB",
    "Looking forward to hearing from you.\nChen Wei\nSenior Buyer, Harbor & Pine LLC\n"
    "Tel: (202) 555-0147 ext. 12\nchen.wei@example.com",
    "Sincerely,\nAngela Brooks, CPA\nBrooks Accounting Group\nO: 312-555-0188 | M: 312-555-0109",
    "thx!\n- Jo",
    "Any help would be much appreciated.\nLuis Ortega",
    "Warm wishes,\nFatima Noor (she/her)\nVolunteer Coordinator\nwww.example.org",
    "BR,\nJanne Koskela\nField Engineer / Tervo Systems Oy\nmob. +358 40 555 0100",
    "Have a great day!\nKatie M.\nOwner, The Little Fern Studio",
    "--\nPeter Novak\nIT Services, University of Exampleton\nRoom 2.14, Main Building\n"
    "Phone 01632 960456",
    "Thank you for your time and regards\nSuresh Kumar\nAsst. Manager - Logistics",
]

FOOTERS = [
    "Sent from my iPhone",
    "Get Outlook for Android",
    "Sent from my Samsung Galaxy smartphone.",
    "Typed on the go, so please excuse brevity and typos.",
    "Please consider the environment before printing this email.",
    "This email and any attachments are confidential and intended solely for the "
    "addressee. If you have received it in error, please notify the sender and "
    "delete it.",
    "CONFIDENTIALITY NOTICE: The information in this message may be legally "
    "privileged. Any review, copying or distribution by others is strictly "
    "prohibited.",
    "This message has been scanned for viruses and is believed to be clean.",
    "Northwick Holdings Ltd is registered in England and Wales, company no. 01234567. "
    "Registered office: 1 Example Street, London.",
    "My working hours may not be your working hours. Please do not feel obliged to "
    "reply outside yours.",
]
