budget: 2000
budgets: {instructions: 1500}
project: {root: .}
