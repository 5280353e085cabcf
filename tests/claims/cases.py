"""Model-labelled pairs of invented claims, one pair a line."""


def pairs(text):
    return [tuple(part.strip() for part in line.split(" | ")) for line in text.strip().splitlines()]


CONFLICTS = {
    "entity": pairs("""
        Arden recalled its ovens. | Belmar recalled its ovens.
        Maria Okafor won the seat. | Maria Lindqvist won the seat.
        The contract went to Arden Foods. | The contract went to Belmar Foods.
        Arden's revenue doubled in 2022. | Arden's profit doubled in 2022.
        Six people were killed in the crash. | Six people were injured in the crash.
        Vitamin A lowers the risk of stroke. | Vitamin D lowers the risk of stroke.
        The WHO approved the test. | The FDA approved the test.
        The mayor was arrested for fraud. | The mayor was convicted for fraud.
        The median wage is $900. | The mean wage is $900.
        Type A blood raises the risk. | Type B blood raises the risk.
        He signed the order. | She signed the order.
    """),
    "place": pairs("""
        Arden opened a depot in Leeds. | Arden opened a depot in York.
        floods hit austria | floods hit australia
        Floods Close Roads Across Iran | Floods Close Roads Across Iraq
        The Nigerian army took the town. | The Nigerien army took the town.
        Prices rose in the US. | Prices rose in the U.K.
    """),
    "time": pairs("""
        The mill closed in 2019. | The mill closed in 2020.
        The mill closed in March. | The mill closed in May.
        The vote is on 4 May 2024. | The vote is on May 5, 2024.
        The vote was on 2024-05-04. | The vote was on 5 April 2024.
        Talks ended on Monday. | Talks ended on Friday.
        Sales fell in Q1. | Sales fell in the second quarter.
        Sales fell last year. | Sales fell this year.
        Sales fell last year. | Sales fell last month.
        The mill closed before 2019. | The mill closed after 2019.
        The mill closed in 2019. | The mill closed before 2019.
        The ban applies until June. | The ban applies since June.
        He resigned before the vote. | He resigned after the vote.
        Fares rise in winter. | Fares rise in summer.
        The strike began yesterday. | The strike began today.
    """),
    "tense": pairs("""
        Arden will close the mill. | Arden closed the mill.
        Okafor is the chair of Arden. | Okafor was the chair of Arden.
        The firm has 300 staff. | The firm had 300 staff.
        The bridge is going to reopen. | The bridge reopened.
        The water is safe. | The water will be safe.
    """),
    "quantity": pairs("""
        Fares rose 5%. | Fares rose 5.5%.
        Bus fares across town rose 5%. | The price of a ticket to ride went up 9%, angering commuters.
        More than 200 people marched. | 150 people marched.
        The balance was -5. | The balance was 5.
        The rate is 0.5%. | The rate is 5%.
        The rate is .5%. | The rate is 5%.
        The fine was $5 million. | The fine was $5bn.
        Twenty-one schools closed. | Twenty schools closed.
        Fares rose by 5%. | Fares rose to 5%.
        Fares rose 5%. | Fares rose to 5%.
        2 dead and 2 hurt in the fire | 2 dead and 3 hurt in the fire
        Two men were arrested. | A man was arrested.
        Flight 1999 was late. | Flight 25 was late.
        She finished second. | She finished third.
        The flaw is in version 3.1. | The flaw is in version 3.10.
        The area is 10² km. | The area is 102 km.
        The deficit is -$4 million. | The deficit is $4 million.
        The school has 2000 pupils. | The school has 2100 pupils.
        Half of voters back the plan. | A third of voters back the plan.
        Earnings per share were $(0.42). | Earnings per share were $0.42.
        The margin was (3.2)%. | The margin was 3.2%.
        Net income was EUR (4) million. | Net income was EUR 4 million.
        Net income was -US$4m. | Net income was US$4m.
        The balance was $40-. | The balance was $40.
        Growth was - 5%. | Growth was 5%.
        Half a million homes lost power. | A million homes lost power.
        A quarter of a million people marched. | A million people marched.
        It cost two and a half billion dollars. | It cost two billion dollars.
        A million and a half people left. | A million people left.
        Profits doubled in 2023. | Profits rose by 50% in 2023.
        Two thirds of voters back the plan. | Two fifths of voters back the plan.
    """),
    "unit": pairs("""
        The wall is 6' high. | The wall is 6" high.
        The fine was $5 million. | The fine was €5 million.
        The road is 40 km long. | The road is 40 miles long.
        Rates rose 2%. | Rates rose 2 percentage points.
        The toll is US$5. | The toll is A$5.
        The dose is 5 mg. | The dose is 5 g.
        The laser draws 5 mW. | The laser draws 5 MW.
        He was jailed for six months. | He was jailed for six years.
        It reached 40°C. | It reached 40°F.
        The rent is $900 a month. | The rent is $900 a week.
        The fee is 20 dollars per day. | The fee is 20 dollars per hour.
    """),
    "bound": pairs("""
        More than 200 people marched. | 200 people marched.
        Over 200 people marched. | Fewer than 200 people marched.
        At least 12 homes burned. | At most 12 homes burned.
        Nearly 40% of pupils passed. | More than 40% of pupils passed.
        The fine is up to $500. | The fine is $500.
        The effect held at p < 0.05. | The effect held at p > 0.05.
        200 or more people marched. | 200 people marched.
        Over half of voters agree. | Half of voters agree.
    """),
    "quantifier": pairs("""
        All schools closed. | Some schools closed.
        Most voters back the plan. | Few voters back the plan.
        Many wells are dry. | Every well is dry.
        The train is always late. | The train is sometimes late.
        Hundreds fled the town. | Thousands fled the town.
    """),
    "direction": pairs("""
        Rents climbed in June. | Rents dropped in June.
        Shares were up 3%. | Shares were down 3%.
        Oil imports grew. | Oil exports grew.
        The senate approved the bill. | The senate rejected the bill.
        Arden bought the mill. | Arden sold the mill.
        She voted for the ban. | She voted against the ban.
        The rate went from 3% to 5%. | The rate went from 5% to 3%.
        Flights from Oslo to Rome were cancelled. | Flights from Rome to Oslo were cancelled.
        Gas flows to Hungary. | Gas flows from Hungary.
        Coffee raises blood pressure. | Coffee lowers blood pressure.
    """),
    "roles": pairs("""
        Arden sued Belmar. | Belmar sued Arden.
        Arden sued Belmar. | Arden was sued by Belmar.
        Arden was bought by Belmar in 2020. | Belmar was bought by Arden in 2020.
        The match ended 3-1. | The match ended 1-3.
        The dog bit the postman. | The postman bit the dog.
        Stress causes insomnia. | Insomnia causes stress.
        The crash left 5 dead and 3 injured. | The crash left 3 dead and 5 injured.
        Oslo is larger than Bergen. | Bergen is larger than Oslo.
        She was born in Leeds and died in York. | She was born in York and died in Leeds.
    """),
    "negation": pairs("""
        No, dams are safe. | No dams are safe.
        The drug works. | The drug doesn't work.
        The water is safe. | The water is unsafe.
        The strike was legal. | The strike was illegal.
        Regulators did not approve the vaccine for young kids. | Regulators approved the vaccine after long trials.
        The minister met the donors. | The minister never met the donors.
        The council passed the budget. | The council failed to pass the budget.
        There is evidence of fraud. | There is no evidence of fraud.
        Arden makes ovens. | Arden no longer makes ovens.
        The deal closed with approval. | The deal closed without approval.
        The mayor took a bribe. | The mayor denied taking a bribe.
        The dam is safe. | It is false that the dam is safe.
    """),
    "modality": pairs("""
        The drug causes rashes. | The drug might cause rashes.
        Schools must close. | Schools should close.
        The fire was arson. | The fire was probably arson.
        Arden closed the mill. | Arden plans to close the mill.
        The group hacked the bank. | The group tried to hack the bank.
        Fares will rise. | Fares will rise if the subsidy ends.
        Fares Rise In Leeds And York | Fares May Rise In Leeds And York
    """),
    "attribution": pairs("""
        The mayor took a bribe. | The mayor allegedly took a bribe.
        The dam is safe. | The dam is safe, officials said.
        The dam is safe. | According to the builder, the dam is safe.
        The union says pay has fallen. | The government says pay has fallen.
        According to the police, the fire was arson. | According to the owner, the fire was arson.
        The plant is closing. | The plant is reportedly closing.
        The health ministry says the water is safe. | The finance ministry says the water is safe.
        The dam is safe. | The builder claims that the dam is safe.
    """),
}

NEVER_MERGED = pairs("""
    Siemens built the turbines. | Philips built the turbines.
    All squares are rectangles. | All rectangles are squares.
    The firm was sued in 2020. | The firm sued in 2020.
    The court may hear the case. | The court may not hear the case.
    Police seized 40 guns. | Police seized 40 knives.
    The law covers cats. | The law covers dogs.
    Arden is the largest employer in Leeds. | Arden is the second largest employer in Leeds.
    Okafor is the president of the club. | Okafor is the vice president of the club.
    The council is considering closing the library. | The council is closing the library.
    He has little money. | He has a little money.
    Smoking is a cause of the rise. | Smoking is the cause of the rise.
    About 200 people marched. | 200 people marched.
    Arden owns the mill. | Arden owned the mill.
    The mill is owned by Arden. | Arden owned the mill.
    Okafor is a senator. | Okafor is a former senator.
    Some schools closed. | Schools closed.
    Only adults may enter. | Adults may enter.
    Arden to close Leeds mill | Arden closes Leeds mill
    Arden bought Belmar. | Belmar took over Arden.
    The experts met the minister. | The exports met the minister.
    The tool is written in C++. | The tool is written in C.
    The bond is rated A+. | The bond is rated A-.
    The bond is rated AA-. | The bond is rated AA.
    Arden cut 300 jobs. | Arden cut 300 stores.
    Arden and Belmar were fined. | Arden or Belmar was fined.
    A study found that coffee prevents gout. | Coffee prevents gout.
    Arden is buying Belmar. | Arden bought Belmar.
    Exports rose 5% in 2022. | Exports rose 5% in March 2022.
    Revenue grew 12%. | Online revenue grew 12%.
    Unemployment is 5%. | Unemployment among graduates is 5%.
    The vaccine is safe. | The vaccine is safe for adults.
    Shares fell by 10%. | Shares fell by as much as 10%.
    No one died in 2020. | No one died.
    Die Brücke ist nicht sicher. | Die Brücke ist sicher.
    大桥已经开放。 | 大桥没有开放。
    कीमत बढ़ी | कीमत बढ़ा
    The mayor was accused of fraud. | The mayor committed fraud.
    The vaccine is linked to clots. | The vaccine causes clots.
    Arden's costs rose 4%. | Arden's prices rose 4%.
    The council proposed a ban on scooters. | The council imposed a ban on scooters.
    Arden agreed to buy Belmar. | Arden bought Belmar.
    The drug cuts deaths in mice. | The drug cuts deaths in humans.
    The team almost won the cup. | The team won the cup.
    Teachers went on strike. | Nurses went on strike.
    The vote was on 04/05/2024. | The vote was on 05/04/2024.
    Net income was ($4 million). | Net income was $4 million.
    Net income: (1,234) | Net income: 1,234
    Net income was (1500). | Net income was 1500.
    Net income was (4.2 million euros). | Net income was 4.2 million euros.
    Change: - 5% | Change: 5%
    The case was persecuted. | The case was prosecuted.
    The margin was (3.2%). | The margin was 3.2%.
    The rule applies to existing customers. | The rule applies to exiting customers.
    The study measured morality. | The study measured mortality.
    The policy was unclear to the trail judge. | The policy was unclear to the trial judge.
    The county raised the tax. | The country raised the tax.
    The council complemented the plan. | The council complimented the plan.
    He worked in Leeds and died in Leeds Docks. | He worked in Leeds Docks and died in Leeds.
    Wages in Arden are higher than in Belmar. | Wages in Arden are lower than in Belmar.
    She opened the clinic in Leeds in 2019. | Maria Okafor opened the clinic in Leeds.
    Japan bought the mill. | The mill was sold to Arden.
    Okafor won the race. | The race was won by a runner from Kenya.
    Arden opened a depot in Leeds. | France has a new Arden depot.
    I balanced the budget. | The governor balanced the budget.
    The price is 1,5 euros. | The price is 15 euros.
    The dam is safe. | The dam is safe?
    A. Okafor won the seat. | B. Okafor won the seat.
    1.5 million people left. | 7.5 million people left.
    https://a.example/1 | https://a.example/2
    The war lasted 1994-96. | The war lasted 1994-98.
    He kept the Leeds mill and sold the York depot. | He sold the Leeds mill and retained the York depot.
""")
"""Different, though no guard can be certain of it."""

DOUBTS = pairs("""
    The dam is safe. | The dam is safe?
    Has Arden closed the Leeds mill? | Arden has closed the Leeds mill.
    Can garlic cure gout? | Garlic cures gout.
    The old mill opened in the 1990s. | The old mill opened in the '90s.
    Smoking causes gout (Okafor, 2019). | Smoking causes gout (Lindqvist, 2004).
    3/7 Arden closed the mill. | #5 Arden closed the mill.
    Arden closed the mill @user123 | Arden closed the mill @user456
    Will fares rise in June? | Fares will rise in June.
    Gov. Okafor signed the order. | Governor Okafor signed the order.
    The Dept. of Health closed the ward. | The Department of Health closed the ward.
    President Okafor signed the order. | Maria Okafor signed the order.
    Migrants were housed in the barracks. | Immigrants were housed in the barracks.
    The new road is 2 km long. | The new road is 2,000 m long.
    More than 200 people joined the march. | 250 people joined the march.
    https://a.example/login is down again. | https://b.example/login is down again.
    Hackers attacked www.a.example | Hackers attacked www.b.example
    The report is at https://a.example/1 | The report is at https://a.example/2
    The cell row[1] is empty. | The cell row[4] is empty.
    The odds ratio was 2 [1, 4]. | The odds ratio was 2 [1, 9].
""")
"""Perhaps one fact, so they go to review, and a judge may merge them."""

NEAR_IDENTICAL = pairs("""
    Arden closed the mill https://t.example/3v6e7A5 | RT @news24: Arden closed the mill. pic.example.com/DF8rZ55
    Arden closed the mill.[12][13] | Arden closed the mill [citation needed].
    Arden closed the mill.² | Arden closed the mill (Okafor et al., 2019).
    Arden [2] closed the mill [3, 7]. | [Arden](https://a.example/9) closed the mill.
    (3) Arden closed the mill. | 12. Arden closed the mill.
    Claim 3: Fares rose. | 2) Fares rose. doi:10.5555/123
    b) Arden closed the mill. | • Arden closed the mill.
    The war lasted 1998–02. | The war lasted 1998-2002.
    Arden won the league in 1994/95. | Arden won the league in 1994-1995.
    The U.S. economy grew 3 per cent. | The United States economy grew by 3%.
    The fine was $2.5 million. | The fine was 2,500,000 dollars.
    The fine was £3m. | The fine was GBP 3 million.
    Two hundred and five homes flooded. | 205 homes flooded.
    A million homes lost power. | 1,000,000 homes lost power.
    The bridge reopened on 4 May 2024. | On May 4th, 2024, the bridge reopened.
    The bridge reopened on 2024-05-04. | The bridge reopened on 4 May 2024.
    Arden bought Belmar for $2bn in 2021. | In 2021, Belmar was acquired by Arden for 2 billion dollars.
    Okafor wrote the report. | The report was written by Okafor.
    The drug doesn’t work. | The drug does not work.
    Over 200 people marched. | More than two hundred people marched.
    Sales fell in Q3. | Sales fell in the third quarter.
    The goverment raised the levy. | The government raised the levy.
    The state privatised the railway. | The state privatized the railway.
    He was hospitalised. | He was hospitalized.
    Council closes library | The council closes the library.
    She finished twenty-first. | She finished 21st.
    The road is 40 kilometres long. | The road is 40km long.
    Half a million homes lost power. | 500,000 homes lost power.
    A quarter-million people marched. | 250,000 people marched.
    It cost three quarters of a billion dollars. | It cost $750m.
    One and a half million people left. | 1.5 million people left.
    It took 2½ years. | It took two point five years.
    Rates rose half a percent. | Rates rose 0.5%.
    Earnings per share were $(0.42). | Earnings per share were -$0.42.
    The film Marsh (2008) won. | The film Marsh, 2008, won.
    It fell to −5 overnight. | It fell to minus five overnight.
""")

PARAPHRASES = pairs("""
    The council shut the library. | The library was closed down by the council.
    Arden bought the mill from Belmar. | Belmar sold the mill to Arden.
    The water is not safe. | The water is unsafe.
    The drug may cause rashes. | The drug might cause rashes.
    Arden and Belmar were fined. | Belmar and Arden were fined.
    The crash left 5 dead and 3 injured. | The crash left 3 injured and 5 dead.
    The police say the fire was arson. | The fire was arson, according to the police.
    Syrian troops entered the town. | Troops from Syria entered the town.
    The World Health Organization approved the test. | The WHO approved the test.
    Oslo is the capital of Norway. | The capital of Norway is Oslo.
    Every school closed. | All schools closed.
    Rents rose sharply in Leeds. | Rents went up sharply in Leeds.
    Physicians recommend the vaccine. | Doctors recommend the vaccine.
    Arden has closed the mill. | Arden closed the mill.
    The school has 2000 pupils. | The school has 2,000 pupils.
    Half of voters back the plan. | 50% of voters back the plan.
    Okafor married Lindqvist in 2010. | Lindqvist married Okafor in 2010.
    Oslo is larger than Bergen. | Bergen is smaller than Oslo.
    Unemployment fell to 4% in June. | The jobless rate dropped to 4 percent in June.
    Arden laid off 300 workers. | Arden cut 300 jobs.
    Construction of the tunnel began in 2019. | Work on the tunnel started in 2019.
    Flooding closed the motorway. | The motorway was shut because of floods.
    The plant emits 5 tonnes of carbon dioxide a day. | The plant emits five tonnes of CO2 per day.
    Wages in Arden are higher than in Belmar. | Wages in Belmar are lower than in Arden.
    Profits doubled in 2023. | Profits rose by 100% in 2023.
    May retail sales rose 2%. | Retail sales rose 2% in May.
    The airline cut its fares. | The no-frills airline cut its fares.
    Nine arrested over port fraud | Chile arrests nine over port fraud
    Arden did not pay the fine. | Arden failed to pay the fine.
""")
"""The same fact, so no guard may call them a conflict."""
