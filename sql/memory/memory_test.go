package memory

import "testing"

func TestLoanShrinksAsStatementsGrow(t *testing.T) {
	const megabyte = 1 << 20
	var loan int64
	account := Account{Budget: NewBudget(16 * megabyte)}
	account.Budget.Lend(func(bytes int64) { loan = bytes })
	held := account.Reserve()
	for _, step := range [][2]int{{0, 12}, {5, 7}, {15, 0}, {2, 10}} {
		if held.Record(step[0] * megabyte); loan != int64(step[1])*megabyte {
			t.Errorf("with %d MB held, the loan is %d bytes", step[0], loan)
		}
	}
	if account.Close(); loan != 12*megabyte {
		t.Errorf("after the statement, the loan is %d bytes", loan)
	}
}
