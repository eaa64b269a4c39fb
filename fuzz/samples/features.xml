<p><pPr><pStyle val="h"/><numPr><numId val="1"/><ilvl val="1"/></></><r><t>项目编号：A &amp;&#x4e2d;</><tab/><br/><footnoteReference id="1"/></></>
<p><pPr><rPr><del/></></><del><r><t>x</></></><r><rPr><rFonts ascii="Wingdings"/><vanish val="0"/></><t>þ</><sym font="Wingdings 2" char="F052"/></></>
<p><r><fldChar fldCharType="begin"><ddList><result val="0"/><listEntry val="甲"/></></><instrText>EQ \o\ac(□,√)</><fldChar fldCharType="separate"/><fldChar fldCharType="end"/></><fldSimple instr="SYMBOL 254 \f Wingdings"/></>
<p><r><t>世</></><sdt><sdtPr><showingPlcHdr/><checkbox><checked/></></><r><t>x</></></><oMath><f><num><t>a</></><den><d><dPr><begChr val="["/></><e><t>2</></></></></></></>
<AlternateContent><Choice Requires="wps"><txbxContent><p><r><t>一、预算</></></></></><Fallback/></>
<tbl><tr><trPr><gridBefore val="1"/></><tc><tcPr><gridSpan val="2"/><vMerge val="restart"/></><p><t>预算（万元）</></></><tc><p><t>12</></></></>
<tr><tc><p><t>项目名称</></></><tc><tcPr><vMerge/></></><tc><tcPr><hMerge/></><tbl><tr><tc><t>b</></></></></></></>
<styles><style styleId="h" type="paragraph" default="1"><name val="heading 1"/><basedOn val="h"/><pPr><outlineLvl val="9"/></></></>
<numbering><abstractNum abstractNumId="0"><lvl ilvl="0"><start val="3"/><numFmt val="chineseCounting"/></><lvl ilvl="1"><numFmt val="lowerRoman"/><lvlText val="%1.%2"/></></><num numId="1"><abstractNumId val="0"/><lvlOverride ilvl="1"><startOverride val="7"/></></></>
<footnotes><footnote id="1"><p><t>note</></></></>
