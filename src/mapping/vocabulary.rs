//! Knows the words that answer a dialog, in the major languages.

use crate::base::bare_name;

/// They close a dialog and leave everything as it was.
const DECLINING: &str = "cancel,no,close,dismiss,not now,later,no thanks,abbrechen,nein,schließen,später,annuler,non,fermer,\
    cancelar,cerrar,annulla,chiudi,não,fechar,annuleren,nee,sluiten,avbryt,nej,stäng,peruuta,sulje,anuluj,nie,zamknij,iptal,hayır,\
    kapat,отмена,нет,закрыть,取消,否,关闭,關閉,キャンセル,いいえ,閉じる,취소,아니요,닫기";
/// They lead to the screen before.
const RETURNING: &str = "back,go back,previous,return,zurück,retour,atrás,volver,indietro,voltar,terug,tillbaka,takaisin,wstecz,geri,\
    назад,返回,戻る,뒤로";
/// They make a dialog's action happen.
const CONFIRMING: &str = "ok,okay,yes,confirm,accept,agree,allow,continue,proceed,apply,save,done,submit,ja,bestätigen,akzeptieren,\
    zulassen,fortfahren,übernehmen,speichern,fertig,oui,confirmer,accepter,valider,continuer,appliquer,enregistrer,sí,sì,si,aceptar,\
    confirmar,continuar,aplicar,guardar,conferma,accetta,continua,applica,salva,sim,aceitar,salvar,bevestigen,opslaan,bekräfta,spara,\
    kyllä,vahvista,tallenna,tak,potwierdź,zapisz,evet,tamam,onayla,kaydet,да,ок,подтвердить,применить,сохранить,确定,確定,是,确认,確認,保存,\
    はい,확인,예,저장";

fn is_one_of(words: &str, label: &str) -> bool {
    let label = bare_name(label);
    words.split(',').any(|word| bare_name(word) == label)
}

pub fn is_declining(label: &str) -> bool {
    is_one_of(DECLINING, label)
}

pub fn is_returning(label: &str) -> bool {
    is_one_of(RETURNING, label)
}

pub fn is_confirming(label: &str) -> bool {
    is_one_of(CONFIRMING, label)
}

pub fn is_answer(label: &str) -> bool {
    is_declining(label) || is_returning(label) || is_confirming(label)
}
